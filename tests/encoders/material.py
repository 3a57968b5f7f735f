"""Made-up tickets, and crops of the two photos that come with scikit-learn."""

from PIL import Image
from sklearn.datasets import load_sample_image

TICKETS = {
    "Still waiting for the package I ordered": "late",
    "The courier never showed up": "late",
    "Shipping is taking three weeks now": "late",
    "Where is the delivery? It was due on Monday": "late",
    "I forgot my password": "locked",
    "The login page rejects my username": "locked",
    "Locked out of my account after the update": "locked",
    "Two-factor code does not work, cannot log on": "locked",
    "You charged me twice this month": "money",
    "The invoice shows too high an amount": "money",
    "There is an unexpected fee on my statement": "money",
    "I was overcharged and want a refund": "money",
}


def write_photos(folder, each=5):
    names = []
    for subject in ("china", "flower"):
        (folder / subject).mkdir(parents=True)
        pixels = load_sample_image(f"{subject}.jpg")
        for crop in range(each):
            names.append(f"{subject}/{crop}.jpg")
            Image.fromarray(pixels[15 * crop :, 60 + 20 * crop :][:340, :340]).save(folder / names[-1])
    return names
