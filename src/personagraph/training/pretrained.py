"""The tokenizer of a pretrained encoder, once that is known to be of a kind that we can train."""

from typing import Any

import transformers

from personagraph.errors import OptionError

_ENCODER_TYPES = ("bert", "roberta")


def pretrained_tokenizer(encoder: str) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        kind = transformers.AutoConfig.from_pretrained(encoder).model_type
    except (OSError, ValueError) as error:
        raise OptionError(f"cannot load the encoder {encoder!r}: {error}") from None
    if kind not in _ENCODER_TYPES:
        raise OptionError(f"{encoder!r} is a {kind} model. The encoder must be one of: {', '.join(_ENCODER_TYPES)}.")
    return transformers.AutoTokenizer.from_pretrained(encoder)
