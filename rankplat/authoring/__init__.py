"""For the authors of plugins: a project to start from, and checks of a solver."""
