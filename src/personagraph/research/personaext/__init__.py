"""How PersonaExt is built (Zhu et al. 2023, section 3): from personas with triplets to labelled utterances."""
