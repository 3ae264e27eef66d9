"""The TF-IDF classifier of entailment."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from personagraph.research.personaext.pairs import Examples, Pair


class TfidfClassifier:
    """Logistic regression on two cosines: of words, and of letter sequences, which see "dance" in "dancing"."""

    def __init__(self, examples: Examples, sentences: Sequence[str]) -> None:
        """`sentences` give the words and their weights."""
        vectorizers = TfidfVectorizer(token_pattern=r"\w+"), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4))
        self._vectorizers = [vectorizer.fit(sentences) for vectorizer in vectorizers]
        pairs, entail = zip(*examples, strict=True)
        self._regression = LogisticRegression().fit(self._cosines(pairs), entail)

    def entails(self, pairs: Sequence[Pair]) -> list[bool]:
        return list(map(bool, self._regression.predict(self._cosines(pairs))))

    def _cosines(self, pairs: Sequence[Pair]) -> NDArray[np.float64]:
        sentences, rows = np.unique(np.array(pairs, object).ravel(), return_inverse=True)
        vectors = (vectorizer.transform(sentences) for vectorizer in self._vectorizers)
        return np.asarray(np.hstack([each[rows[::2]].multiply(each[rows[1::2]]).sum(1) for each in vectors]))
