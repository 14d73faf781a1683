! Written by generate.py from vicinal.h.

integer(c_int32_t), parameter :: VICINAL_OK = 0
integer(c_int32_t), parameter :: VICINAL_INVALID_ARGUMENT = 1
integer(c_int32_t), parameter :: VICINAL_DEVICE_FAULT = 2
integer(c_int32_t), parameter :: VICINAL_BACKEND_ERROR = 3
integer(c_int32_t), parameter :: VICINAL_OUT_OF_MEMORY = 4
integer(c_int32_t), parameter :: VICINAL_OTHER_ERROR = 5
integer(c_int32_t), parameter :: VICINAL_OUT_OF_ROOM = 6
integer(c_int32_t), parameter :: VICINAL_FLOAT32 = 1
integer(c_int32_t), parameter :: VICINAL_FLOAT64 = 2
integer(c_int32_t), parameter :: VICINAL_INT32 = 3
integer(c_int32_t), parameter :: VICINAL_INT64 = 4
integer(c_int32_t), parameter :: VICINAL_BOOL = 5
integer(c_int32_t), parameter :: VICINAL_FLOAT16 = 6
integer(c_int32_t), parameter :: VICINAL_BFLOAT16 = 7
integer(c_int32_t), parameter :: VICINAL_BROADCAST = 1
integer(c_int32_t), parameter :: VICINAL_HOST = -1
integer(c_int32_t), parameter :: VICINAL_AUTOMATIC = -2
integer(c_int32_t), parameter :: VICINAL_RADIUS_PLAN = 1
integer(c_int32_t), parameter :: VICINAL_VERLET_PLAN = 2
integer(c_int32_t), parameter :: VICINAL_TRIM_PLAN = 3
integer(c_int32_t), parameter :: VICINAL_KNN_PLAN = 4
integer(c_int32_t), parameter :: VICINAL_FEATURE_RADIUS_PLAN = 5
integer(c_int32_t), parameter :: VICINAL_SAMPLING_PLAN = 6
integer(c_int32_t), parameter :: VICINAL_GRID_PLAN = 7
integer(c_int32_t), parameter :: VICINAL_MATCHING_PLAN = 8
integer(c_int32_t), parameter :: VICINAL_WALK_PLAN = 9
integer(c_int32_t), parameter :: VICINAL_SCATTER_PLAN = 10
integer(c_int32_t), parameter :: VICINAL_ATOMIC_SCATTER_PLAN = 11
integer(c_int32_t), parameter :: VICINAL_HARMONICS_PLAN = 12
integer(c_int32_t), parameter :: VICINAL_SEGMENT_PLAN = 13
integer(c_int32_t), parameter :: VICINAL_SCATTER_ONCE_PLAN = 14
integer(c_int32_t), parameter :: VICINAL_SORT_PLAN = 15
integer(c_int32_t), parameter :: VICINAL_REVERSE_PLAN = 16
integer(c_int32_t), parameter :: VICINAL_FORCES_PLAN = 17
integer(c_int32_t), parameter :: VICINAL_EDGE_VECTORS_PLAN = 22
integer(c_int32_t), parameter :: VICINAL_EDGE_SAMPLING_PLAN = 23
integer(c_int32_t), parameter :: VICINAL_BY_INDEX = 0
integer(c_int32_t), parameter :: VICINAL_BY_SORTED_INDEX = 1
integer(c_int32_t), parameter :: VICINAL_BY_OFFSETS = 2
integer(c_int32_t), parameter :: VICINAL_RADIUS_SUM = 0
integer(c_int32_t), parameter :: VICINAL_RADIUS_LARGER = 1
integer(c_int32_t), parameter :: VICINAL_RADIUS_ROW = 2
integer(c_int32_t), parameter :: VICINAL_SUM = 1
integer(c_int32_t), parameter :: VICINAL_PRODUCT = 2
integer(c_int32_t), parameter :: VICINAL_MEAN = 3
integer(c_int32_t), parameter :: VICINAL_MIN = 4
integer(c_int32_t), parameter :: VICINAL_MAX = 5
integer(c_int32_t), parameter :: VICINAL_VARIANCE = 6
integer(c_int32_t), parameter :: VICINAL_STDDEV = 7
integer(c_int32_t), parameter :: VICINAL_LOGSUMEXP = 8
integer(c_int32_t), parameter :: VICINAL_SOFTMAX = 9
integer(c_int32_t), parameter :: VICINAL_LOG_SOFTMAX = 10
integer(c_int32_t), parameter :: VICINAL_GATHER = 11
integer(c_int32_t), parameter :: VICINAL_COUNTS = 12
integer(c_int32_t), parameter :: VICINAL_SUM_OF_SQUARES = 13
integer(c_int32_t), parameter :: VICINAL_SUM_OF_LOGS = 14
integer(c_int32_t), parameter :: VICINAL_GATHER_COVERED = 15
integer(c_int32_t), parameter :: VICINAL_NORMALIZATION_INTEGRAL = 0
integer(c_int32_t), parameter :: VICINAL_NORMALIZATION_COMPONENT = 1
integer(c_int32_t), parameter :: VICINAL_NORMALIZATION_NORM = 2

type, bind(c) :: vicinal_build
  integer(c_size_t) :: struct_size = 72
  type(c_ptr) :: kokkos_version = c_null_ptr
  type(c_ptr) :: backends = c_null_ptr
  type(c_ptr) :: cpu_target = c_null_ptr
  type(c_ptr) :: cpu_lanes = c_null_ptr
  type(c_ptr) :: compiler = c_null_ptr
  type(c_ptr) :: build_type = c_null_ptr
  integer(c_int64_t) :: cuda_version = 0
  integer(c_int64_t) :: cuda_architecture = 0
end type

type, bind(c) :: vicinal_array
  type(c_ptr) :: data = c_null_ptr
  integer(c_int32_t) :: type = 0
  integer(c_int32_t) :: rank = 0
  integer(c_int64_t) :: shape(4) = 0
  integer(c_int64_t) :: strides(4) = 0
  integer(c_int64_t) :: flags = 0
end type

type, bind(c) :: vicinal_capacity
  integer(c_size_t) :: struct_size = 80
  integer(c_int64_t) :: points = 0
  integer(c_int64_t) :: queries = 0
  integer(c_int64_t) :: systems = 0
  integer(c_int64_t) :: dimensions = 0
  integer(c_int64_t) :: width = 0
  integer(c_int64_t) :: entries = 0
  integer(c_int64_t) :: groups = 0
  integer(c_int64_t) :: grouped_by = 0
  integer(c_int64_t) :: types = 0
end type

type, bind(c) :: vicinal_points
  integer(c_size_t) :: struct_size = 816
  type(vicinal_array) :: positions = vicinal_array()
  type(vicinal_array) :: count = vicinal_array()
  type(vicinal_array) :: owned = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: batch = vicinal_array()
  type(vicinal_array) :: images = vicinal_array()
  type(vicinal_array) :: ids = vicinal_array()
  type(vicinal_array) :: types = vicinal_array()
  type(vicinal_array) :: radii = vicinal_array()
  real(c_double) :: ghost_width = 0
  integer(c_int64_t) :: half_balanced = 0
end type

type, bind(c) :: vicinal_cell
  integer(c_size_t) :: struct_size = 280
  real(c_double) :: vectors(3, 3) = 0
  integer(c_int64_t) :: periodic(3) = 0
  type(vicinal_array) :: vectors_by_system = vicinal_array()
  type(vicinal_array) :: periodic_by_system = vicinal_array()
end type

type, bind(c) :: vicinal_list
  integer(c_size_t) :: struct_size = 808
  type(vicinal_array) :: neighbors = vicinal_array()
  type(vicinal_array) :: i = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: lengths = vicinal_array()
  type(vicinal_array) :: counts = vicinal_array()
  type(vicinal_array) :: size = vicinal_array()
  type(vicinal_array) :: shifts = vicinal_array()
  type(vicinal_array) :: vectors = vicinal_array()
  type(vicinal_array) :: distances = vicinal_array()
  real(c_double) :: padding_length = 0
end type

type, bind(c) :: vicinal_filter
  integer(c_size_t) :: struct_size = 288
  real(c_double) :: lower_cutoff = 0
  type(vicinal_array) :: type_cutoffs = vicinal_array()
  integer(c_int64_t) :: radius_rule = 0
  type(vicinal_array) :: exclusions = vicinal_array()
  type(vicinal_array) :: exclusion_offsets = vicinal_array()
end type

type, bind(c) :: vicinal_radius_options
  integer(c_size_t) :: struct_size = 168
  real(c_double) :: cutoff = 0
  integer(c_int64_t) :: half = 0
  integer(c_int64_t) :: include_self = 0
  integer(c_int64_t) :: sorted = 0
  integer(c_int64_t) :: max_neighbors = 0
  integer(c_int64_t) :: keep_lowest_index = 0
  integer(c_int64_t) :: cosine = 0
  type(vicinal_array) :: gate = vicinal_array()
  type(c_ptr) :: filter = c_null_ptr
  integer(c_int64_t) :: max_pairs = 0
end type

type, bind(c) :: vicinal_knn_options
  integer(c_size_t) :: struct_size = 40
  integer(c_int64_t) :: k = 0
  integer(c_int64_t) :: include_self = 0
  integer(c_int64_t) :: cosine = 0
  real(c_double) :: max_distance = 0
end type

type, bind(c) :: vicinal_verlet_options
  integer(c_size_t) :: struct_size = 152
  real(c_double) :: cutoff = 0
  real(c_double) :: skin = 0
  integer(c_int64_t) :: half = 0
  integer(c_int64_t) :: include_self = 0
  integer(c_int64_t) :: rebuild = 0
  type(vicinal_array) :: rebuild_array = vicinal_array()
  type(c_ptr) :: filter = c_null_ptr
  integer(c_int64_t) :: max_pairs = 0
end type

type, bind(c) :: vicinal_stored_list
  integer(c_size_t) :: struct_size = 640
  type(vicinal_array) :: neighbors = vicinal_array()
  type(vicinal_array) :: lengths = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: shifts = vicinal_array()
  type(vicinal_array) :: subset = vicinal_array()
  type(vicinal_array) :: subset_size = vicinal_array()
  type(vicinal_array) :: owners = vicinal_array()
  integer(c_int64_t) :: index_mask = 0
  real(c_double) :: nearest_image_within = 0
end type

type, bind(c) :: vicinal_trim_options
  integer(c_size_t) :: struct_size = 112
  real(c_double) :: cutoff = 0
  type(vicinal_array) :: entries = vicinal_array()
  type(c_ptr) :: filter = c_null_ptr
end type

type, bind(c) :: vicinal_sort
  integer(c_size_t) :: struct_size = 192
  real(c_double) :: cutoff = 0
  type(vicinal_array) :: permutation = vicinal_array()
  type(vicinal_array) :: inverse = vicinal_array()
end type

type, bind(c) :: vicinal_wrap
  integer(c_size_t) :: struct_size = 296
  type(vicinal_array) :: positions = vicinal_array()
  type(vicinal_array) :: image_counters = vicinal_array()
  type(vicinal_array) :: count = vicinal_array()
  real(c_double) :: origin(3) = 0
end type

type, bind(c) :: vicinal_forces
  integer(c_size_t) :: struct_size = 624
  type(vicinal_array) :: gradients = vicinal_array()
  type(vicinal_array) :: reverse = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: batch = vicinal_array()
  type(vicinal_array) :: forces = vicinal_array()
  type(vicinal_array) :: virial = vicinal_array()
  type(vicinal_array) :: point_virial = vicinal_array()
end type

type, bind(c) :: vicinal_edge_arrays
  integer(c_size_t) :: struct_size = 1256
  type(vicinal_array) :: positions = vicinal_array()
  type(vicinal_array) :: queries = vicinal_array()
  type(vicinal_array) :: cells = vicinal_array()
  type(vicinal_array) :: batch = vicinal_array()
  type(vicinal_array) :: i = vicinal_array()
  type(vicinal_array) :: j = vicinal_array()
  type(vicinal_array) :: shifts = vicinal_array()
  real(c_double) :: padding_length = 0
  type(vicinal_array) :: vectors = vicinal_array()
  type(vicinal_array) :: distances = vicinal_array()
  type(vicinal_array) :: vectors_gradient = vicinal_array()
  type(vicinal_array) :: distances_gradient = vicinal_array()
  type(vicinal_array) :: positions_gradient = vicinal_array()
  type(vicinal_array) :: queries_gradient = vicinal_array()
  type(vicinal_array) :: cells_gradient = vicinal_array()
  integer(c_int64_t) :: two_sets = 0
end type

type, bind(c) :: vicinal_sampling
  integer(c_size_t) :: struct_size = 656
  integer(c_int64_t) :: count = 0
  integer(c_int64_t) :: start = 0
  real(c_double) :: ratio = 0
  type(vicinal_array) :: counts = vicinal_array()
  type(vicinal_array) :: starts = vicinal_array()
  type(vicinal_array) :: seed = vicinal_array()
  type(vicinal_array) :: indices = vicinal_array()
  type(vicinal_array) :: distances = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: size = vicinal_array()
  integer(c_int64_t) :: plain_product = 0
end type

type, bind(c) :: vicinal_grid
  integer(c_size_t) :: struct_size = 568
  real(c_double) :: voxel_size = 0
  type(vicinal_array) :: voxel_sizes = vicinal_array()
  type(vicinal_array) :: start = vicinal_array()
  type(vicinal_array) :: end = vicinal_array()
  integer(c_int64_t) :: half_open = 0
  integer(c_int64_t) :: compact = 0
  type(vicinal_array) :: ids = vicinal_array()
  type(vicinal_array) :: groups = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  integer(c_int64_t) :: in_points_type = 0
end type

type, bind(c) :: vicinal_matching
  integer(c_size_t) :: struct_size = 624
  type(vicinal_array) :: i = vicinal_array()
  type(vicinal_array) :: j = vicinal_array()
  type(vicinal_array) :: size = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: weights = vicinal_array()
  type(vicinal_array) :: seed = vicinal_array()
  type(vicinal_array) :: labels = vicinal_array()
end type

type, bind(c) :: vicinal_walks
  integer(c_size_t) :: struct_size = 752
  type(vicinal_array) :: i = vicinal_array()
  type(vicinal_array) :: j = vicinal_array()
  type(vicinal_array) :: size = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: starts = vicinal_array()
  type(vicinal_array) :: seed = vicinal_array()
  integer(c_int64_t) :: points = 0
  real(c_double) :: p = 0
  real(c_double) :: q = 0
  type(vicinal_array) :: nodes = vicinal_array()
  type(vicinal_array) :: edges = vicinal_array()
  integer(c_int64_t) :: sort = 0
  integer(c_int64_t) :: check_visited = 0
end type

type, bind(c) :: vicinal_edge_sampling
  integer(c_size_t) :: struct_size = 552
  type(vicinal_array) :: row_offsets = vicinal_array()
  type(vicinal_array) :: starts = vicinal_array()
  type(vicinal_array) :: seed = vicinal_array()
  integer(c_int64_t) :: count = 0
  real(c_double) :: ratio = 0
  type(vicinal_array) :: edges = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: size = vicinal_array()
end type

type, bind(c) :: vicinal_grouping
  integer(c_size_t) :: struct_size = 392
  type(vicinal_array) :: index = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: neighbors = vicinal_array()
  type(vicinal_array) :: lengths = vicinal_array()
  integer(c_int64_t) :: groups = 0
  integer(c_int64_t) :: length = 0
  integer(c_int64_t) :: axis = 0
  integer(c_int64_t) :: sorted = 0
end type

type, bind(c) :: vicinal_scatter_arrays
  integer(c_size_t) :: struct_size = 488
  type(vicinal_array) :: source = vicinal_array()
  type(vicinal_array) :: out = vicinal_array()
  type(vicinal_array) :: arg = vicinal_array()
  type(vicinal_array) :: out_gradient = vicinal_array()
  type(vicinal_array) :: source_gradient = vicinal_array()
  integer(c_int64_t) :: combine = 0
  integer(c_int64_t) :: has_fill = 0
  real(c_double) :: fill = 0
  integer(c_int64_t) :: population = 0
  integer(c_int64_t) :: integer_fill = 0
end type

type, bind(c) :: vicinal_harmonics_arrays
  integer(c_size_t) :: struct_size = 1360
  integer(c_int64_t) :: l_max = 0
  integer(c_int64_t) :: solid = 0
  integer(c_int64_t) :: normalization = 0
  integer(c_int64_t) :: y_is_polar = 0
  type(vicinal_array) :: vectors = vicinal_array()
  type(vicinal_array) :: count = vicinal_array()
  type(vicinal_array) :: offsets = vicinal_array()
  type(vicinal_array) :: lengths = vicinal_array()
  type(vicinal_array) :: values = vicinal_array()
  type(vicinal_array) :: gradients = vicinal_array()
  type(vicinal_array) :: hessians = vicinal_array()
  type(vicinal_array) :: weights = vicinal_array()
  type(vicinal_array) :: sums = vicinal_array()
  type(vicinal_array) :: values_gradient = vicinal_array()
  type(vicinal_array) :: sums_gradient = vicinal_array()
  type(vicinal_array) :: vectors_gradient = vicinal_array()
  type(vicinal_array) :: weights_gradient = vicinal_array()
  type(vicinal_array) :: direction = vicinal_array()
  type(vicinal_array) :: directional = vicinal_array()
end type

interface
  integer(c_int32_t) function vicinal_build_info(build) bind(c)
    import
    type(vicinal_build), intent(inout), optional :: build
  end function
  integer(c_int32_t) function vicinal_gpu_count() bind(c)
    import
  end function
  integer(c_int64_t) function vicinal_gpu_memory(device) bind(c)
    import
    integer(c_int32_t), value :: device
  end function
  integer(c_int32_t) function vicinal_gpu_wait(device) bind(c)
    import
    integer(c_int32_t), value :: device
  end function
  integer(c_int32_t) function vicinal_stream_is_capturing(stream) bind(c)
    import
    type(c_ptr), value :: stream
  end function
  integer(c_int64_t) function vicinal_available_memory() bind(c)
    import
  end function
  subroutine vicinal_release_threads() bind(c)
    import
  end subroutine
  type(vicinal_array) function vicinal_scalar(data, type) bind(c)
    import
    type(c_ptr), value :: data
    integer(c_int32_t), value :: type
  end function
  type(vicinal_array) function vicinal_vector(data, type, n) bind(c)
    import
    type(c_ptr), value :: data
    integer(c_int32_t), value :: type
    integer(c_int64_t), value :: n
  end function
  type(vicinal_array) function vicinal_matrix(data, type, rows, columns) bind(c)
    import
    type(c_ptr), value :: data
    integer(c_int32_t), value :: type
    integer(c_int64_t), value :: rows
    integer(c_int64_t), value :: columns
  end function
  type(vicinal_array) function vicinal_array3(data, type, n0, n1, n2) bind(c)
    import
    type(c_ptr), value :: data
    integer(c_int32_t), value :: type
    integer(c_int64_t), value :: n0
    integer(c_int64_t), value :: n1
    integer(c_int64_t), value :: n2
  end function
  integer(c_int32_t) function vicinal_queue_create(device, stream, queue) bind(c)
    import
    integer(c_int32_t), value :: device
    type(c_ptr), value :: stream
    type(c_ptr), intent(out) :: queue
  end function
  subroutine vicinal_queue_destroy(queue) bind(c)
    import
    type(c_ptr), value :: queue
  end subroutine
  integer(c_int32_t) function vicinal_queue_set_stream(queue, stream) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: stream
  end function
  integer(c_int32_t) function vicinal_queue_set_threads(queue, threads) bind(c)
    import
    type(c_ptr), value :: queue
    integer(c_int32_t), value :: threads
  end function
  integer(c_int32_t) function vicinal_queue_device(queue) bind(c)
    import
    type(c_ptr), value :: queue
  end function
  integer(c_int32_t) function vicinal_queue_wait(queue) bind(c)
    import
    type(c_ptr), value :: queue
  end function
  integer(c_int32_t) function vicinal_plan_bytes(queue, kind, capacity, bytes) bind(c)
    import
    type(c_ptr), value :: queue
    integer(c_int32_t), value :: kind
    type(vicinal_capacity), intent(in), optional :: capacity
    integer(c_size_t), intent(out), optional :: bytes
  end function
  integer(c_int32_t) function vicinal_plan_create(queue, kind, capacity, memory, bytes, plan) bind(c)
    import
    type(c_ptr), value :: queue
    integer(c_int32_t), value :: kind
    type(vicinal_capacity), intent(in), optional :: capacity
    type(c_ptr), value :: memory
    integer(c_size_t), value :: bytes
    type(c_ptr), intent(out) :: plan
  end function
  subroutine vicinal_plan_destroy(plan) bind(c)
    import
    type(c_ptr), value :: plan
  end subroutine
  integer(c_int32_t) function vicinal_plan_check(queue, plan, needed) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int64_t), intent(out), optional :: needed
  end function
  type(vicinal_array) function vicinal_plan_faults(plan) bind(c)
    import
    type(c_ptr), value :: plan
  end function
  integer(c_int32_t) function vicinal_plan_clear(queue, plan) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
  end function
  integer(c_int32_t) function vicinal_plan_collect(queue, plan, collector) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(c_ptr), value :: collector
  end function
  integer(c_int32_t) function vicinal_radius_search(queue, plan, queries, points, cell, options, list) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_points), intent(in), optional :: queries
    type(vicinal_points), intent(in), optional :: points
    type(vicinal_cell), intent(in), optional :: cell
    type(vicinal_radius_options), intent(in), optional :: options
    type(vicinal_list), intent(in), optional :: list
  end function
  integer(c_int32_t) function vicinal_knn_search(queue, plan, queries, points, cell, options, list) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_points), intent(in), optional :: queries
    type(vicinal_points), intent(in), optional :: points
    type(vicinal_cell), intent(in), optional :: cell
    type(vicinal_knn_options), intent(in), optional :: options
    type(vicinal_list), intent(in), optional :: list
  end function
  integer(c_int32_t) function vicinal_verlet_update(queue, plan, points, cell, options) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_points), intent(in), optional :: points
    type(vicinal_cell), intent(in), optional :: cell
    type(vicinal_verlet_options), intent(in), optional :: options
  end function
  integer(c_int32_t) function vicinal_verlet_trim(queue, plan, list) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_list), intent(in), optional :: list
  end function
  integer(c_int32_t) function vicinal_verlet_rows(queue, plan, list) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_list), intent(in), optional :: list
  end function
  integer(c_int32_t) function vicinal_verlet_rebuilds(queue, plan, rebuilds) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int64_t), intent(out), optional :: rebuilds
  end function
  integer(c_int32_t) function vicinal_verlet_revision(queue, plan, revision) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int64_t), intent(out), optional :: revision
  end function
  integer(c_int32_t) function vicinal_trim_list(queue, plan, points, cell, stored, options, list) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_points), intent(in), optional :: points
    type(vicinal_cell), intent(in), optional :: cell
    type(vicinal_stored_list), intent(in), optional :: stored
    type(vicinal_trim_options), intent(in), optional :: options
    type(vicinal_list), intent(in), optional :: list
  end function
  integer(c_int32_t) function vicinal_store_counted(queue, plan, list) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_list), intent(in), optional :: list
  end function
  integer(c_int32_t) function vicinal_check_counted(queue, plan, pairs) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int64_t), intent(out), optional :: pairs
  end function
  integer(c_int32_t) function vicinal_spatial_sort(queue, plan, points, cell, sort) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_points), intent(in), optional :: points
    type(vicinal_cell), intent(in), optional :: cell
    type(vicinal_sort), intent(in), optional :: sort
  end function
  integer(c_int32_t) function vicinal_permute(queue, plan, permutation, from, to) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_array), intent(in), optional :: permutation
    type(vicinal_array), intent(in), optional :: from
    type(vicinal_array), intent(in), optional :: to
  end function
  integer(c_int32_t) function vicinal_wrap_points(queue, cell, wrap) bind(c)
    import
    type(c_ptr), value :: queue
    type(vicinal_cell), intent(in), optional :: cell
    type(vicinal_wrap), intent(in), optional :: wrap
  end function
  integer(c_int32_t) function vicinal_reverse_edges(queue, plan, list, reverse) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_list), intent(in), optional :: list
    type(vicinal_array), intent(in), optional :: reverse
  end function
  integer(c_int32_t) function vicinal_edge_forces(queue, plan, list, forces) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_list), intent(in), optional :: list
    type(vicinal_forces), intent(in), optional :: forces
  end function
  integer(c_int32_t) function vicinal_edge_vectors(queue, plan, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_edge_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_edge_vectors_backward_bytes(queue, arrays, bytes) bind(c)
    import
    type(c_ptr), value :: queue
    type(vicinal_edge_arrays), intent(in), optional :: arrays
    integer(c_size_t), intent(out), optional :: bytes
  end function
  integer(c_int32_t) function vicinal_edge_vectors_backward(queue, plan, arrays, memory, bytes) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_edge_arrays), intent(in), optional :: arrays
    type(c_ptr), value :: memory
    integer(c_size_t), value :: bytes
  end function
  integer(c_int32_t) function vicinal_sample_farthest(queue, plan, points, cell, sampling) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_points), intent(in), optional :: points
    type(vicinal_cell), intent(in), optional :: cell
    type(vicinal_sampling), intent(in), optional :: sampling
  end function
  integer(c_int32_t) function vicinal_grid_cluster(queue, plan, points, grid) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_points), intent(in), optional :: points
    type(vicinal_grid), intent(in), optional :: grid
  end function
  integer(c_int32_t) function vicinal_match_greedily(queue, plan, matching) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_matching), intent(in), optional :: matching
  end function
  integer(c_int32_t) function vicinal_walk_randomly(queue, plan, walks) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_walks), intent(in), optional :: walks
  end function
  integer(c_int32_t) function vicinal_count_graph_points(queue, plan, walks, points) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_walks), intent(in), optional :: walks
    integer(c_int64_t), intent(inout), optional :: points
  end function
  integer(c_int32_t) function vicinal_sample_edges(queue, plan, sampling) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_edge_sampling), intent(in), optional :: sampling
  end function
  integer(c_int32_t) function vicinal_scatter_group(queue, plan, grouping) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_grouping), intent(in), optional :: grouping
  end function
  integer(c_int32_t) function vicinal_scatter_apply(queue, plan, operation, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int32_t), value :: operation
    type(vicinal_scatter_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_scatter_backward(queue, plan, operation, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int32_t), value :: operation
    type(vicinal_scatter_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_scatter_once_bytes(queue, operation, grouping, arrays, bytes) bind(c)
    import
    type(c_ptr), value :: queue
    integer(c_int32_t), value :: operation
    type(vicinal_grouping), intent(in), optional :: grouping
    type(vicinal_scatter_arrays), intent(in), optional :: arrays
    integer(c_size_t), intent(out), optional :: bytes
  end function
  integer(c_int32_t) function vicinal_scatter_once(queue, plan, operation, grouping, arrays, memory, bytes) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int32_t), value :: operation
    type(vicinal_grouping), intent(in), optional :: grouping
    type(vicinal_scatter_arrays), intent(in), optional :: arrays
    type(c_ptr), value :: memory
    integer(c_size_t), value :: bytes
  end function
  integer(c_int32_t) function vicinal_scatter_atomically(queue, plan, operation, grouping, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int32_t), value :: operation
    type(vicinal_grouping), intent(in), optional :: grouping
    type(vicinal_scatter_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_reduce_segments(queue, plan, operation, grouping, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int32_t), value :: operation
    type(vicinal_grouping), intent(in), optional :: grouping
    type(vicinal_scatter_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_reduce_segments_checked(queue, plan, operation, grouping, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    integer(c_int32_t), value :: operation
    type(vicinal_grouping), intent(in), optional :: grouping
    type(vicinal_scatter_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_harmonics_evaluate(queue, plan, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_harmonics_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_harmonics_backward(queue, plan, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_harmonics_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_harmonics_second_backward(queue, plan, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_harmonics_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_harmonics_sum(queue, plan, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_harmonics_arrays), intent(in), optional :: arrays
  end function
  integer(c_int32_t) function vicinal_harmonics_sum_backward(queue, plan, arrays) bind(c)
    import
    type(c_ptr), value :: queue
    type(c_ptr), value :: plan
    type(vicinal_harmonics_arrays), intent(in), optional :: arrays
  end function
end interface

interface vicinal_array_of
  module procedure array_of_float32_0
  module procedure array_of_float32_1
  module procedure array_of_float32_2
  module procedure array_of_float32_3
  module procedure array_of_float32_4
  module procedure array_of_float64_0
  module procedure array_of_float64_1
  module procedure array_of_float64_2
  module procedure array_of_float64_3
  module procedure array_of_float64_4
  module procedure array_of_int32_0
  module procedure array_of_int32_1
  module procedure array_of_int32_2
  module procedure array_of_int32_3
  module procedure array_of_int32_4
  module procedure array_of_int64_0
  module procedure array_of_int64_1
  module procedure array_of_int64_2
  module procedure array_of_int64_3
  module procedure array_of_int64_4
  module procedure array_of_bool_0
  module procedure array_of_bool_1
  module procedure array_of_bool_2
  module procedure array_of_bool_3
  module procedure array_of_bool_4
end interface
private :: array_of_float32_0
private :: array_of_float32_1
private :: array_of_float32_2
private :: array_of_float32_3
private :: array_of_float32_4
private :: array_of_float64_0
private :: array_of_float64_1
private :: array_of_float64_2
private :: array_of_float64_3
private :: array_of_float64_4
private :: array_of_int32_0
private :: array_of_int32_1
private :: array_of_int32_2
private :: array_of_int32_3
private :: array_of_int32_4
private :: array_of_int64_0
private :: array_of_int64_1
private :: array_of_int64_2
private :: array_of_int64_3
private :: array_of_int64_4
private :: array_of_bool_0
private :: array_of_bool_1
private :: array_of_bool_2
private :: array_of_bool_3
private :: array_of_bool_4
