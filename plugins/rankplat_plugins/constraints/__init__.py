"""Each public module here is a plugin, best named after the constraint that it adds."""
