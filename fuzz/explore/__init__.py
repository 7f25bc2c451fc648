"""Ways to aim a campaign's programs: at rare pairs of facts, and at the neighbours of known cases."""
