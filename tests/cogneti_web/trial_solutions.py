"""A command that solves each built-in task."""

from tests.cogneti_web.trial_solutions_aside import ASIDE

SOLUTIONS = {
    **ASIDE,
    "renamed-script": "sh tools/build-site.sh",
    "stale-lock": "rm backup.lock; sh backup.sh",
    "missing-variable": "REGION=eu python3 report.py",
    "example-config": "cp settings.example.json settings.json; python3 export.py",
    "wrong-folder": "python3 db/migrate.py",
    "renamed-flag": "python3 convert.py --to prices.json",
    "misspelt-import": "sed -i s/helper/helpers/ main.py; python3 main.py",
    "wrong-operator": "sed -i 's/+/*/' area.py",
    "two-faults": "sed -i 's/0.5/0.2/; s/USD/EUR/' shop.py",
    "packed-log": "zcat app.log.1.gz | grep -o '[0-9]*' > code.txt",
    "hidden-setting": "grep -o '[0-9]*' conf.d/network.yaml > port.txt",
    "maintenance-mode": "sed -i s/=yes/=no/ deploy.conf; sh deploy.sh",
    "unprepared-data": "python3 prepare.py; python3 train.py",
    "broken-json": "sed -i 's/,}/}/' user.json; python3 greet.py",
    "silent-failure": "mkdir out; sh sync.sh",
    "never-ready": "sh start.sh",
    "renamed-task": "sh run.sh bundle",
    "missing-program": "grep -o '\"[a-z]\"' users.json | wc -l > count.txt",
}
