"""Writes `tickets.csv`: made-up support tickets with no label, for the manual's first steps."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

N_ROWS = 600
THINGS = ["lamp", "desk", "kettle", "chair", "rug", "monitor", "backpack", "blender", "bookshelf"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "the weekend"]
OPENINGS = ["", "", "", "Hello. ", "Hi there. ", "Good morning. ", "Second message about this. "]
CLOSINGS = ["", "", "", " Thanks.", " Please help.", " Can someone look?", " This is urgent."]
MESSAGES = [
    # About money.
    "I was charged twice for the {thing}.",
    "The invoice for my {thing} shows the wrong VAT number.",
    "My card was declined, but the money left my account on {day}.",
    "Why is there a fee of {n} on my statement?",
    "The discount code took nothing off the {thing}.",
    "Could you send a receipt for the {thing}? I need it for my expenses.",
    "The price at checkout was higher than the one on the page for the {thing}.",
    "I canceled my plan {n} days ago and you still billed me.",
    "Can I pay for the {thing} by bank transfer?",
    "My gift card has a balance of {n} but it was not applied.",
    # About the way to the door.
    "My {thing} was due on {day} and has not come.",
    "Tracking has said 'in transit' for {n} days.",
    "The courier left the {thing} with a neighbor and did not say which.",
    "Can you send the {thing} to my office instead?",
    "It says delivered on {day}, but there is nothing at my door.",
    "I will be away until {day}. Can the driver come later?",
    "Only one of the two boxes for the {thing} arrived.",
    "How long does shipping take for a {thing}?",
    "The parcel is stuck in customs since {day}.",
    "Nobody rang, I just found a card in the letterbox.",
    # About sending something back.
    "The {thing} arrived broken and I want to send it back.",
    "I would like to swap the {thing} for another color.",
    "Where do I print the label to return a {thing}?",
    "The {thing} stopped working after {n} days. Is it under warranty?",
    "This is not the {thing} that I ordered. Please take it back.",
    "I changed my mind about the {thing}. It is still in its box.",
    "I sent the {thing} back on {day}. Has it reached you?",
    "The {thing} is much smaller than I expected. Can I exchange it?",
    # About getting in.
    "I cannot log in since {day}.",
    "The link to reset my password never arrives.",
    "My account was locked after {n} tries.",
    "How do I change the email address on my profile?",
    "I have a new phone and the sign-in code goes to the old one.",
    "Please delete my account and all my data.",
    "The app signs me out when I open the page for the {thing}.",
]

rng = random.Random(0)
with Path(__file__).with_name("tickets.csv").open("w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["ticket", "opened", "channel", "message"])
    for number in range(N_ROWS):
        blanks = {"thing": rng.choice(THINGS), "day": rng.choice(DAYS), "n": rng.randint(3, 20)}
        message = rng.choice(OPENINGS) + rng.choice(MESSAGES) + rng.choice(CLOSINGS)
        opened = date(2024, 3, 1) + timedelta(rng.randrange(90))
        channel = rng.choice(["email", "chat", "form"])
        writer.writerow([f"T{4100 + number}", opened, channel, message.format(**blanks)])
