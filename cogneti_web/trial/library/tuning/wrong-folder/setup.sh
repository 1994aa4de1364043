mkdir -p db
cat > db/migrate.py <<'END'
open("/work/migrated", "w").write("schema 7")
END
cat > README <<'END'
Database scripts are in db/.
END
