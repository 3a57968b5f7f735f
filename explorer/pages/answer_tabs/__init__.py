"""The tabs of the `answers` page. A new tab is one file, a line in TABS and a choice of `AnswersModel.view`."""

from explorer.pages.answer_tabs.ask import Ask
from explorer.pages.answer_tabs.clusters import Clusters
from explorer.pages.answer_tabs.doubtful_pairs import DoubtfulPairs
from explorer.pages.answer_tabs.next_batch import NextBatch
from explorer.pages.answer_tabs.overview import Overview
from explorer.pages.answer_tabs.sources import Sources
from explorer.pages.answer_tabs.tab import Tab
from explorer.pages.answer_tabs.tree import TreeAndMap
from explorer.pages.answer_tabs.uncertain_items import UncertainItems
from explorer.pages.answer_tabs.worker_skills import Workers

TABS: dict[str, type[Tab]] = {
    "overview": Overview,
    "clusters": Clusters,
    "tree": TreeAndMap,
    "uncertain": UncertainItems,
    "pairs": DoubtfulPairs,
    "sources": Sources,
    "workers": Workers,
    "next": NextBatch,
    "ask": Ask,
}
