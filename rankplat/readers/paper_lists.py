"""The two tables of Schimek's "Exploratory non-parametric and graphical procedures for top-k
ranked lists", as rows with one list in each column."""

_TOY_SECOND_RANKS = (1, 8, 5, 3, 2, 4, 6, 7, 13, 11, 9, 12, 14, 10, 15)

# Universum's most attractive employers of 2010, in order, each with its rank in 2009 if within 25.
_EMPLOYERS = {
    "Google": 1,
    "KPMG": 8,
    "Ernst & Young": 5,
    "PricewaterhouseCoopers": 2,
    "Deloitte": 10,
    "Procter & Gamble": 6,
    "Microsoft": 3,
    "The Coca-Cola Company": 13,
    "J. P. Morgan": 7,
    "Goldman Sachs": 4,
    "L'Oréal": 14,
    "BMW": 12,
    "Sony": 16,
    "Johnson & Johnson": 18,
    "The Boston Consulting Group": 11,
    "McKinsey & Company": 9,
    "Morgan Stanley": 15,
    "Apple": None,
    "IBM": 17,
    "Deutsche Bank": 19,
    "Nestlé": 24,
    "Bank of America-Merrill Lynch": None,
    "IKEA": None,
    "adidas": None,
    "Accenture": 23,
}


def table1() -> list[list[object]]:
    ranks = range(1, len(_TOY_SECOND_RANKS) + 1)
    rows: list[list[object]] = [[f"o{n}", f"o{_TOY_SECOND_RANKS.index(n) + 1}"] for n in ranks]
    return [["L1", "L2"], *rows]


def universum() -> list[list[object]]:
    """The table does not name four employers of 2009, so placeholders keep their places."""
    earlier = {rank: name for name, rank in _EMPLOYERS.items()}
    rows: list[list[object]] = [
        [name, earlier.get(rank, f"(no. {rank} of 2009)")]
        for rank, name in enumerate(_EMPLOYERS, 1)
    ]
    return [["Rank 2010", "Rank 2009"], *rows]
