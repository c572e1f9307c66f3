segue_program(segue-idgen)
