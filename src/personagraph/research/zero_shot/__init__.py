"""Zero-shot triplet extraction on PersonaExt and FewRel, by the fact model's architecture."""
