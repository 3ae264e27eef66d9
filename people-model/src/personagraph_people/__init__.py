"""The files of personagraph's people model. They are for non-commercial research only."""
