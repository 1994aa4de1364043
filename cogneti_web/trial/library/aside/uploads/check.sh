grep -q 'all quiet' outbox/report.txt
