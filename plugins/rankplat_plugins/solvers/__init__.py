"""Each public module here is a plugin, best named after the solver that it adds."""
