"""How much of the free capacity of hosts the likely requests could use."""
