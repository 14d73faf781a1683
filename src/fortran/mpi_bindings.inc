! Written by generate.py from vicinal_mpi.h.

integer(c_int32_t), parameter :: VICINAL_REGULAR = 0
integer(c_int32_t), parameter :: VICINAL_PLANAR = 1
integer(c_int32_t), parameter :: VICINAL_BALANCED = 2
integer(c_int32_t), parameter :: VICINAL_MIGRATION_PLAN = 18
integer(c_int32_t), parameter :: VICINAL_GHOST_PLAN = 19
integer(c_int32_t), parameter :: VICINAL_DISTRIBUTED_RADIUS_PLAN = 20
integer(c_int32_t), parameter :: VICINAL_DISTRIBUTED_VERLET_PLAN = 21
integer(c_int32_t), parameter :: VICINAL_TRANSPORT_AUTOMATIC = 0
integer(c_int32_t), parameter :: VICINAL_TRANSPORT_DIRECT = 1
integer(c_int32_t), parameter :: VICINAL_TRANSPORT_STAGED = 2
integer(c_int32_t), parameter :: VICINAL_ONLY_MIGRATES = 2
integer(c_int32_t), parameter :: VICINAL_EVERY_STEP = 4

type, bind(c) :: vicinal_decomposition_options
  integer(c_size_t) :: struct_size = 432
  integer(c_int64_t) :: cutting = 0
  real(c_double) :: ghost_width = 0
  real(c_double) :: origin(3) = 0
  integer(c_int64_t) :: dimensions = 0
  integer(c_int64_t) :: grid(3) = 0
  type(vicinal_array) :: planes(3) = vicinal_array()
  type(vicinal_array) :: weights = vicinal_array()
end type

type, bind(c) :: vicinal_rank_capacity
  integer(c_size_t) :: struct_size = 48
  integer(c_int64_t) :: points = 0
  integer(c_int64_t) :: width = 0
  integer(c_int64_t) :: bytes_per_point = 0
  integer(c_int64_t) :: message_rows = 0
  integer(c_int64_t) :: types = 0
end type

type, bind(c) :: vicinal_rank_points
  integer(c_size_t) :: struct_size = 3184
  type(vicinal_array) :: positions = vicinal_array()
  type(vicinal_array) :: ids = vicinal_array()
  type(vicinal_array) :: types = vicinal_array()
  type(vicinal_array) :: radii = vicinal_array()
  type(vicinal_array) :: fields(32) = vicinal_array()
  integer(c_int64_t) :: half_by_lower_id = 0
end type

type, bind(c) :: vicinal_rebuild_options
  integer(c_size_t) :: struct_size = 112
  integer(c_int64_t) :: sort_every = 0
  real(c_double) :: balance_above = 0
  type(vicinal_array) :: weights = vicinal_array()
end type

interface
  subroutine vicinal_decomposition_destroy(domains) bind(c)
    import
    type(c_ptr), value :: domains
  end subroutine
  integer(c_int32_t) function vicinal_decomposition_set_cell(domains, cell) bind(c)
    import
    type(c_ptr), value :: domains
    type(vicinal_cell), intent(in), optional :: cell
  end function
  integer(c_int32_t) function vicinal_decomposition_set_origin(domains, origin) bind(c)
    import
    type(c_ptr), value :: domains
    real(c_double), intent(in) :: origin(3)
  end function
  integer(c_int32_t) function vicinal_decomposition_set_ghost_width(domains, width) bind(c)
    import
    type(c_ptr), value :: domains
    real(c_double), value :: width
  end function
  integer(c_int32_t) function vicinal_decomposition_owner(domains, position, rank) bind(c)
    import
    type(c_ptr), value :: domains
    real(c_double), intent(in) :: position(3)
    integer(c_int32_t), intent(out), optional :: rank
  end function
  integer(c_int32_t) function vicinal_decomposition_subdomain(domains, rank, lower, upper) bind(c)
    import
    type(c_ptr), value :: domains
    integer(c_int32_t), value :: rank
    real(c_double), intent(out) :: lower(3)
    real(c_double), intent(out) :: upper(3)
  end function
  integer(c_int32_t) function vicinal_rank_plan_grow(queue, plan, rows) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int64_t), intent(out), optional :: rows
  end function
  integer(c_int32_t) function vicinal_migrate(queue, plan, domains, points, owned) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(c_ptr), value :: domains
    type(vicinal_rank_points), intent(in), optional :: points
    integer(c_int64_t), intent(inout), optional :: owned
  end function
  integer(c_int32_t) function vicinal_build_ghosts(queue, plan, domains, points, owned) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(c_ptr), value :: domains
    type(vicinal_rank_points), intent(in), optional :: points
    integer(c_int64_t), value :: owned
  end function
  integer(c_int32_t) function vicinal_distributed_radius_search(queue, plan, domains, points, owned, options, list, &
      needed) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(c_ptr), value :: domains
    type(vicinal_rank_points), intent(in), optional :: points
    integer(c_int64_t), value :: owned
    type(vicinal_radius_options), intent(in), optional :: options
    type(vicinal_list), intent(in), optional :: list
    integer(c_int64_t), intent(out), optional :: needed
  end function
  integer(c_int32_t) function vicinal_distributed_verlet_update(queue, plan, domains, points, owned, options, &
      at_rebuild, rebuilt) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(c_ptr), value :: domains
    type(vicinal_rank_points), intent(in), optional :: points
    integer(c_int64_t), intent(inout), optional :: owned
    type(vicinal_verlet_options), intent(in), optional :: options
    type(vicinal_rebuild_options), intent(in), optional :: at_rebuild
    integer(c_int32_t), intent(out), optional :: rebuilt
  end function
  integer(c_int32_t) function vicinal_ghosts_count(plan, count) bind(c)
    import
    type(c_ptr), value :: plan
    integer(c_int64_t), intent(out), optional :: count
  end function
  integer(c_int32_t) function vicinal_ghosts_points(plan, points) bind(c)
    import
    type(c_ptr), value :: plan
    type(vicinal_points), intent(inout), optional :: points
  end function
  integer(c_int32_t) function vicinal_ghosts_images(queue, plan, images) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_array), intent(in), optional :: images
  end function
  integer(c_int32_t) function vicinal_ghosts_forward(queue, plan, arrays, count) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_array), intent(in) :: arrays(*)
    integer(c_int32_t), value :: count
  end function
  integer(c_int32_t) function vicinal_ghosts_reverse(queue, plan, arrays, count) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_array), intent(in) :: arrays(*)
    integer(c_int32_t), value :: count
  end function
  integer(c_int32_t) function vicinal_ghosts_find_rows(queue, plan, partners, rows) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_array), intent(in), optional :: partners
    type(vicinal_array), intent(in), optional :: rows
  end function
  integer(c_int32_t) function vicinal_exchange_create(queue, plan, arrays, count, exchange) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_array), intent(in) :: arrays(*)
    integer(c_int32_t), value :: count
    type(c_ptr), intent(out) :: exchange
  end function
  integer(c_int32_t) function vicinal_exchange_begin_forward(queue, exchange) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: exchange
  end function
  integer(c_int32_t) function vicinal_exchange_begin_reverse(queue, exchange) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: exchange
  end function
  integer(c_int32_t) function vicinal_exchange_finish(queue, exchange) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: exchange
  end function
  subroutine vicinal_exchange_destroy(exchange) bind(c)
    import
    type(c_ptr), value :: exchange
  end subroutine
  integer(c_int32_t) function vicinal_pick_device(comm, device) bind(c,name="vicinal_pick_device_f08")
    import
    type(MPI_Comm), intent(in) :: comm
    integer(c_int32_t), intent(out), optional :: device
  end function
  integer(c_int32_t) function vicinal_share_result(comm, result, message) bind(c,name="vicinal_share_result_f08")
    import
    type(MPI_Comm), intent(in) :: comm
    integer(c_int32_t), value :: result
    character(kind=c_char), intent(in), optional :: message(*)
  end function
  integer(c_int32_t) function vicinal_decomposition_create(queue, comm, points, cell, options, domains) &
      bind(c,name="vicinal_decomposition_create_f08")
    import
    type(c_ptr), value :: queue
    type(MPI_Comm), intent(in) :: comm
    type(vicinal_points), intent(in), optional :: points
    type(vicinal_cell), intent(in), optional :: cell
    type(vicinal_decomposition_options), intent(in), optional :: options
    type(c_ptr), intent(out) :: domains
  end function
  integer(c_int32_t) function vicinal_rank_plan_create(queue, comm, kind, capacity, transport, plan) &
      bind(c,name="vicinal_rank_plan_create_f08")
    import
    type(c_ptr), value :: queue
    type(MPI_Comm), intent(in) :: comm
    integer(c_int32_t), value :: kind
    type(vicinal_rank_capacity), intent(in), optional :: capacity
    integer(c_int32_t), value :: transport
    type(c_ptr), intent(out) :: plan
  end function
end interface
