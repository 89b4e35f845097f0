"""The Help menu: the guide, the self-test and About."""
