from git_trim.roles import role_of as role_of
