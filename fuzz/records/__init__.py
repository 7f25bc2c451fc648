"""What a campaign leaves in its folder, and how that is read back. Every release must open all of it."""
