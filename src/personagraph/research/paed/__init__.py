"""PAED (Zhu et al. 2023): zero-shot persona attribute extraction. Section and equation numbers are the paper's."""
