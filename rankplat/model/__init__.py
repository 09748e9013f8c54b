"""The values that every job shares. They do not change once made."""
