"""The people model: relations that a conversation shows, and no one states. Never imports torch."""
