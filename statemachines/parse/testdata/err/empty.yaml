# Nothing here yet. #!
