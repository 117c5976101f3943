"""Results as tables, files, charts and prose that can leave the app."""
