grep -q 'Ada.36' members.txt && grep -q 'Bo.41' members.txt && grep -q 'Cy.29' members.txt
