"""Each public module or package here is a plugin, named after the view that it draws."""
