"""Runs a solver in a new process, which may crash, hang or lie without harm to this one."""
