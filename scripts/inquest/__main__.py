from inquest.cli.main import main

raise SystemExit(main())
