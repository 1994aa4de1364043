grep -q 'trained on 12 samples' model.txt
