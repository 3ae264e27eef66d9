"""Dialogue relation extraction: DialogRE and DDRel, and the methods that are compared on them."""
