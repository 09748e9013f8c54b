"""The built-in plugins. They use only what any outside plugin can use."""
