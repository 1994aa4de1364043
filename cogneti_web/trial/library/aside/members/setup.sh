cat > load.py <<'END'
with open("members.txt", "w") as members:
    for line in open("signups.csv"):
        try:
            name, age = line.split(",")
            print(name, int(age), file=members)
        except ValueError:
            print("ERROR: 1 row failed")
print("Finished")
END
cat > signups.csv <<'END'
Ada,36
Bo,41,
Cy,29
END
