"""The plugin host: what plugins declare, how they are found, and what a solver is handed."""
