"""From posts to accounts to public shares."""
