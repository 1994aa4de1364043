grep -q north,south export.csv
