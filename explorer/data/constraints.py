"""Side information as links between items."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from explorer.core import InputError, counted
from explorer.data.seeds import with_text_columns

LINK = ["user", "item_a", "item_b", "link"]


@dataclass(frozen=True, eq=False, repr=False)
class Constraints:
    """Pairs of items that must, or cannot, share a group. Links that contradict each other are refused.

    Parameters
    ----------
    table : DataFrame
        The columns `[user,]item_a,item_b,link`, then either `words` or numeric perception features. `link` is
        "must" or "cannot". A must-link's perception vector describes both its items, and an optional column `group`
        names their group.
    notes : tuple of str
        What the user should know about how the table was read.
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        table = with_text_columns(self.table, LINK, "Constraints")
        if not len(table):
            raise InputError("There are no constraints. Give at least one link.")
        if (blank := (table[["item_a", "item_b"]] == "").any(axis=1)).any():
            raise InputError(f"Link {blank.argmax() + 1} lacks an item.")
        kinds = table["link"].str.strip().str.lower().str.replace(r"[-_ ]?link$", "", regex=True)
        if (odd := ~kinds.isin(["must", "cannot"])).any():
            row = int(odd.argmax())
            raise InputError(f"Link {row + 1} is {table['link'][row]!r}. Write 'must' or 'cannot'.")
        table = table.assign(link=kinds)
        if "group" in table:
            table["group"] = table["group"].astype(object).fillna("").astype(str).str.strip()
        object.__setattr__(self, "table", table)
        for _, links in table.groupby("user", sort=False):
            Components(links)

    @property
    def users(self) -> list[str]:
        """The users, in order of appearance."""
        return list(self.table["user"].unique())

    def __repr__(self) -> str:
        return f"<Constraints: {counted(len(self.table), 'link')} of {counted(len(self.users), 'user')}>"

    def _repr_html_(self) -> str:
        return self.table.to_html(max_rows=12, index=False)


class Components:
    """One user's linked `items`, the must-link component (`labels`) of each, and the components kept `apart`."""

    def __init__(self, links: pd.DataFrame) -> None:
        codes, self.items = pd.factorize(links[["item_a", "item_b"]].to_numpy().ravel())
        self.ends, self.must = codes.reshape(-1, 2), (links["link"] == "must").to_numpy()
        self.whose = f" of user {user!r}" if (user := links["user"].iloc[0]) else ""
        n, joined, parted = len(self.items), self.ends[self.must], self.ends[~self.must]
        names = links["group"].to_numpy(object) if "group" in links else np.full(len(links), "")
        self.named = self.must & (names != "")
        # Links that name one group are joined, and those that name different ones are kept apart.
        ends, name = self.ends[self.named, 0], pd.factorize(names[self.named])[0]
        firsts = ends[np.unique(name, return_index=True)[1]]
        joined = np.vstack([joined, np.column_stack([ends, firsts[name]])])
        parted = np.vstack([parted, firsts[np.transpose(np.triu_indices(len(firsts), 1))]])
        graph = sparse.csr_matrix((np.ones(len(joined)), tuple(joined.T)), shape=(n, n))
        self.count, self.labels = connected_components(graph, directed=False)
        self.apart = self.labels[parted]
        if (clashes := parted[self.apart[:, 0] == self.apart[:, 1]]).size:
            if len(set(self.labels[firsts])) < len(firsts):
                twice = pd.Series(names[self.named]).groupby(self.labels[ends]).unique()
                one, other = next(each for each in twice if len(each) > 1)[:2]
                raise InputError(
                    f"Must-links{self.whose} join the groups {one!r} and {other!r}. Give them one name."
                )
            named = " ".join(self._contradiction(graph, *ends) for ends in clashes[:3])
            more = f" There are {len(clashes):,} such cannot-links in all." if len(clashes) > 3 else ""
            raise InputError(f"The links{self.whose} contradict each other. {named}{more}")

    def _contradiction(self, graph: sparse.csr_matrix, start: int, stop: int) -> str:
        if start == stop:
            return f"Item {self.items[start]!r} has a cannot-link to itself."
        towards_stop, chain = breadth_first_order(graph, stop, directed=False)[1], [start]
        while chain[-1] != stop:
            chain.append(towards_stop[chain[-1]])
        names = [repr(item) for item in self.items[chain]]
        shown = names if len(names) <= 20 else [*names[:10], "…", *names[-10:]]
        return (
            f"{names[0]} and {names[-1]} have a cannot-link, but must-links join them: {' – '.join(shown)}."
        )
