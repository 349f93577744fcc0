import csv


def balance(path):
    with open(path, newline="") as file:
        return sum(int(row["cents"]) for row in csv.DictReader(file))
