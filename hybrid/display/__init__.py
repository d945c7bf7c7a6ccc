"""How hits look, on the command line and in the UI alike."""
