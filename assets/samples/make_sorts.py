"""Make the simulated card sort: `python assets/samples/make_sorts.py [FOLDER]`.

Most shoppers sort groceries by kind, and a quarter by meal. Some cards have a second home, shoppers spell their
names in their own ways, and a few cards are put anywhere or left out. Those who sort by meal cook daily,
and where people shop has nothing to do with how they sort.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from explorer.files import write_table

BY_KIND = {
    "Vegetables": ["Carrots", "Onions", "Lettuce", "Spinach", "Potatoes", "Cucumber", "Tomatoes"],
    "Fruit": ["Apples", "Bananas", "Oranges", "Strawberries", "Avocados"],
    "Dairy": ["Milk", "Yoghurt", "Butter", "Cheddar", "Eggs"],
    "Bakery": ["Baguette", "Croissants", "Bagels", "Muffins"],
    "Meat and fish": ["Bacon", "Chicken", "Salmon", "Minced beef"],
    "Drinks": ["Coffee", "Tea", "Orange juice", "Red wine", "Oat milk"],
}
BY_MEAL = {
    "Breakfast": ["Milk", "Yoghurt", "Butter", "Eggs", "Croissants", "Bagels", "Bacon", "Coffee", "Orange juice",
                  "Oat milk"],
    "Lunch": ["Lettuce", "Cucumber", "Tomatoes", "Avocados", "Cheddar", "Baguette"],
    "Dinner": ["Carrots", "Onions", "Spinach", "Potatoes", "Chicken", "Salmon", "Minced beef", "Red wine"],
    "Snacks": ["Apples", "Bananas", "Oranges", "Strawberries", "Muffins", "Tea"],
}  # fmt: skip
SECOND_HOMES = {"Tomatoes": "Fruit", "Avocados": "Vegetables", "Eggs": "Meat and fish", "Oat milk": "Dairy"}
OTHER_NAMES = {
    "Vegetables": ["vegetables", "Vegtables", "Veg", "Greens"],
    "Fruit": ["fruit", "Fruits", "FRUIT"],
    "Dairy": ["dairy", "Diary", "Fridge"],
    "Bakery": ["bakery", "Bread", "Baked goods"],
    "Meat and fish": ["Meat & fish", "fish and meat", "Protein"],
    "Drinks": ["drinks", "Drink", "Beverages"],
}
SHOPPERS = 36
COOKS = ["Daily" if place in (0, 3, 7, 11) else "Weekly" if place % 2 else "Rarely" for place in range(12)]
STORES = ["In a store", "Online"]


def one_sort(rng: np.random.Generator, by_meal: bool) -> dict[str, str]:
    scheme = BY_MEAL if by_meal else BY_KIND
    pile_of = {card: pile for pile, cards in scheme.items() for card in cards}
    if not by_meal:
        pile_of |= {card: pile for card, pile in SECOND_HOMES.items() if rng.random() < 0.42}
    names = {
        pile: rng.choice(OTHER_NAMES.get(pile, [pile.lower()])) if rng.random() < 0.5 else pile
        for pile in scheme
    }
    if not by_meal and rng.random() < 0.2:
        names["Fruit"] = names["Vegetables"] = "Fruit and veg"
    slips = rng.uniform(0.01, 0.12)
    return {
        card: names[rng.choice(list(scheme)) if rng.random() < slips else pile]
        for card, pile in sorted(pile_of.items())
        if rng.random() > 0.01
    }


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    rows = [
        (f"simulated_{shopper + 1:02}", card, pile, COOKS[shopper % 12], STORES[shopper // 4 % 2])
        for shopper in range(SHOPPERS)
        for card, pile in one_sort(rng, by_meal=shopper % 4 == 3).items()
    ]
    write_table(
        pd.DataFrame(rows, columns=["worker", "item", "group", "cooks", "shops"]), folder / "sorts.csv"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
