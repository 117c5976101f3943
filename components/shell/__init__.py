"""What every page stands on: the server, who is visiting, navigation, safe text and live updates."""
