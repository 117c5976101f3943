"""Streamlit and Plotly views of typed results."""
