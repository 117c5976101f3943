"""What the server offers beside Streamlit: the rater's page and its endpoint, and the browser cookie."""
