"""The analyses of a whole campaign, a folder each. `catalogue` lists them."""
