"""What is known of stored sessions: their families, arms, outcomes and text."""
