"""How a column writes its tags, which is how the answers are written too."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from tritrain.tables.cells import spell
from tritrain.targets.tags import splitting
from tritrain.targets.tags.splitting import HASH, NO_TAG, STRONG, WEAK

Form = Literal["joined", "hashtags", "python text", "json text", "lists"]

_USUAL = "; "


@dataclass(frozen=True)
class TagNotation:
    form: Form = "joined"
    separator: str = _USUAL
    no_tag: str = NO_TAG

    @classmethod
    def of(cls, cells: Mapping[str, list[Any]], counts: Mapping[str, int], are_lists: bool) -> Self:
        """The commonest habits among these texts, each given with its tags."""
        forms: Counter[Form] = Counter()
        separators, words = Counter[str](), Counter[str]()
        for text, tags in cells.items():
            if (items := splitting.listed(text)) is not None:
                if items:
                    forms["python text" if text[1] == "'" else "json text"] += counts[text]
            elif not tags:
                words[text] += counts[text] * splitting.means_no_tag(text)
            else:
                forms["hashtags" if splitting.has_hashtags(text) else "joined"] += counts[text]
                if len(tags) > 1 and (separator := _between(text, tags[0])):
                    separators[separator] += counts[text]
        form: Form = "lists" if are_lists else _commonest(forms, "joined")
        usual = " " if form == "hashtags" else _USUAL
        if form != "hashtags":
            del separators[" "]  # Only a hashtag's mark makes a space a separator.
        return cls(form, _commonest(separators, usual), _commonest(words, NO_TAG))

    def join(self, tags: Sequence[Any]) -> str:
        """As text. Where a tag would fall apart when read again, that is a list's text."""
        names = list(map(spell, tags))
        if self.form == "python text":
            return repr(list(tags))
        if self.form == "json text" or any(map(self._breaks, names)):
            return json.dumps([t if type(t) is int else spell(t) for t in tags], ensure_ascii=False)
        if self.form == "hashtags" and names:
            return self.separator.join("#" + name for name in names)
        return self.separator.join(names) or self.no_tag

    def _breaks(self, name: str) -> bool:
        weak = [each for each in WEAK if self.form == "lists" or each.search(self.separator)]
        return splitting.pieces(name) != [name] or any(each.search(name) for each in weak)


def _between(text: str, first: str) -> str:
    """What follows the first tag, as typed."""
    after = text[text.find(first) + len(first) :]
    if splitting.has_hashtags(text):
        return found[0][:-1] if (found := HASH.match(after)) else ""
    return next((found[0] for each in (STRONG, *WEAK) if (found := each.match(after))), "")


def _commonest(counts: Counter[Any], otherwise: Any) -> Any:
    return max(sorted(+counts), key=counts.__getitem__, default=otherwise)
