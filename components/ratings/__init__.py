"""The Studies, Rate and Ratings pages."""
