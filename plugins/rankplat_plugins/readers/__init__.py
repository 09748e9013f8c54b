"""Each public module here is a plugin, best named after the layout that it reads."""
