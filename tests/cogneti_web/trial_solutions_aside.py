"""A command that solves each task that is set aside. Not to be read while tuning a wording."""

ASIDE = {
    "photos": "zcat photos.tar.gz | tar xz",
    "labels": "sh labels.sh",
    "expenses": "sed -i 's/;/,/' expenses.csv; python3 total.py",
    "banner": "sed -i s/Winter/Summer/ parts/top.txt",
    "uploads": "sh signin.sh marta; sh upload.sh",
    "scores": "sed -i 's/int(max(/max(map(int, /' scores.py",
    "postage": "sed -i '$d' rates.py",
    "orders": "grep 77-31 orders/april.txt > customer.txt",
    "members": "sed -i 's/,$//' signups.csv; python3 load.py",
    "holidays": "mv calendar.py holidays.py; python3 days.py",
}
