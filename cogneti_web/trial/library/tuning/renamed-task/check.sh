tar tf app.tar | grep -q app.txt
