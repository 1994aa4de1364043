grep -q 'schema 7' migrated
