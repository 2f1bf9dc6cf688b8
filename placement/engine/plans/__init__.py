"""Plans that move consumers. They write nothing."""
