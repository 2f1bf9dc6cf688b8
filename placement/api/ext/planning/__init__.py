"""Plans of moves, what-ifs, and the progress of rolls."""
