segue_program(segue)
