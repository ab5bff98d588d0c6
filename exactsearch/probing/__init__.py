"""Where a claim fails, and what it needs: variations on it, each put to verification."""
